import { Compass } from 'lucide-react';
import { Link } from '../routes.ts';
import { buttonClass, Empty } from '../ui/index.ts';
import { t } from './text.ts';

export const NotFound = () => (
  <Empty
    icon={Compass}
    title={t.notFound}
    action={
      <Link href="/" className={buttonClass()}>
        {t.home}
      </Link>
    }
  >
    {t.notFoundHint}
  </Empty>
);
