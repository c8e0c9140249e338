export const compilerScript: string;
export const runtimeScript: string;
