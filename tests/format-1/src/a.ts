export const f = (a: string | null) => ({ "k": [a, 'b',], n: new Date });
