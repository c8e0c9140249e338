App({
  globalData: { events: [] as string[] },
  onLaunch() {
    this.globalData.events.push('app launch');
  },
});
