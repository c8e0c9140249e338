import { type COMPONENTS, MISSING_COMPONENTS } from '../../src/support.ts';
import { Icon, Missing, Navigator, Picture, Progress } from './basic.ts';
import { Builtin } from './builtin.ts';
import { Checkbox, Group, Radio, Slider, Switch } from './choices.ts';
import { Button, Form, Label } from './form.ts';
import { Picker } from './picker.ts';
import { RichText } from './rich-text.ts';
import { ScrollView, Swiper } from './scrollers.ts';
import { Input, Textarea } from './text-fields.ts';

const CLASSES: Record<(typeof COMPONENTS)[number], new () => Builtin> = {
  view: Builtin,
  text: Builtin,
  image: Picture,
  icon: Icon,
  progress: Progress,
  'rich-text': RichText,
  'cover-view': Builtin,
  'cover-image': Picture,
  'scroll-view': ScrollView,
  swiper: Swiper,
  'swiper-item': Builtin,
  navigator: Navigator,
  form: Form,
  label: Label,
  button: Button,
  input: Input,
  textarea: Textarea,
  checkbox: Checkbox,
  'checkbox-group': Group,
  radio: Radio,
  'radio-group': Group,
  switch: Switch,
  slider: Slider,
  picker: Picker,
};

export function defineComponents() {
  // A class can be registered for only one tag.
  for (const [tag, Base] of Object.entries(CLASSES))
    customElements.define(`wx-${tag}`, class extends Base {});
  for (const tag of MISSING_COMPONENTS) customElements.define(`wx-${tag}`, class extends Missing {});
}
