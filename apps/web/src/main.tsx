import './styles.css';
import { applyPreferences } from './preferences.ts';
import { installPlugins, type Plugin } from './slots.tsx';

applyPreferences();
installPlugins(Object.values(import.meta.glob<Plugin>('./*/plugin.tsx', { eager: true, import: 'default' })));
