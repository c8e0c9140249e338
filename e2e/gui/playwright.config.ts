import { defineConfig } from '@playwright/test';
import browser from '../../playwright.config.ts';

/** Tests with native programs and with packages that install on first use. They share the browser tests' fixtures. */
export default defineConfig({
  ...browser,
  testDir: '.',
  outputDir: '../../test-results/gui',
  globalSetup: '../browser/build-first.ts',
  timeout: 300_000,
  workers: 1,
});
