export const teas: { id: string; name: string; fen: number }[] = [
  { id: 'longjing', name: '龙井 Longjing', fen: 2800 },
  { id: 'oolong', name: '乌龙 Oolong', fen: 2450 },
  { id: 'puer', name: '普洱 Pu-erh', fen: 3200 },
];

export const note = (event: string) => getApp().globalData.events.push(event);
