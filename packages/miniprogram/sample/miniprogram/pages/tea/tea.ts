import { note, teas } from '../../shared/teas';

Page({
  data: {
    story: '<p onclick="steal()">Picked <b>before the rain</b>.</p><script>steal()</script>',
    stock: 0,
    account: 'Sign in',
  },
  onLoad({ id }) {
    const tea = teas.find((candidate) => candidate.id === id);
    this.setData({ tea });
    wx.setNavigationBarTitle({ title: tea.name });
    wx.request({
      url: 'https://shop.example/stock',
      data: { id },
      success: ({ data }) => this.setData({ stock: data.percent }),
    });
  },
  onUnload: () => note('tea unload'),
  signIn() {
    wx.login({ fail: () => this.setData({ account: 'Browsing as a guest' }) });
  },
});
