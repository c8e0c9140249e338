export interface ServerConfig {
  host: string;
  /** 0 picks a free port. */
  port: number;
  dataDir: string;
  /** The origin that people and machines use, where that is not the listening address. */
  publicUrl?: string;
  /** Creates the user `admin` on a first start, in place of the set-up link. */
  adminPassword?: string;
  /** The built web app. */
  webDir?: string;
  /** The daemon as one file, which the server hands out. */
  daemonFile?: string;
  version: string;
  logLevel?: string;
  heartbeatMs?: number;
}
