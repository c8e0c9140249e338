const { note } = require('../../shared/teas');

Component({
  properties: { count: { type: Number, value: 0 } },
  lifetimes: { ready: () => note('stepper ready') },
  methods: {
    step({ currentTarget }) {
      this.triggerEvent('change', { count: this.data.count + currentTarget.dataset.by });
    },
  },
});
