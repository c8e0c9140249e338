import { note, teas } from '../../shared/teas';

Page({
  data: {
    teas: teas.map((tea) => ({ ...tea, count: 0 })),
    banners: ['Spring harvest 春茶上市', 'Second cup half price'],
    banner: 0,
    tags: ['Green', 'Oolong', 'Black', 'White', 'Herbal', 'Cold brew'],
  },
  onLoad: () => note('menu load'),
  onShow: () => note('menu show'),
  onReady: () => note('menu ready'),
  onHide: () => note('menu hide'),
  swiped({ detail }) {
    this.setData({ banner: detail.current });
  },
  lastTag() {
    this.setData({ sawTags: true });
  },
  count({ detail, currentTarget }) {
    this.setData({ [`teas[${currentTarget.dataset.index}].count`]: detail.count });
    const cups = this.data.teas.reduce((sum, { count }) => sum + count, 0);
    wx.setStorageSync('cups', cups);
    wx.setTabBarBadge({ index: 1, text: String(cups) });
  },
});
