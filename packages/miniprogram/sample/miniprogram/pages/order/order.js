Page({
  data: { name: '', shops: [{ name: 'West Lake' }, { name: 'Old Town' }], shop: 0 },
  onShow() {
    this.setData({ cups: wx.getStorageSync('cups') || 0 });
  },
  pick({ detail }) {
    this.setData({ shop: detail.value });
  },
  async submit({ detail }) {
    const { confirm } = await wx.showModal({ title: 'Place this order?', content: `${this.data.cups} cups` });
    if (!confirm) return;
    this.setData({ placed: JSON.stringify(detail.value) });
    wx.showToast({ title: '已下单', duration: 60_000 });
  },
});
