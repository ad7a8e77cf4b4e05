// A plain file server on loopback: no compression and no special headers.

import { once } from "node:events";
import { createServer } from "node:http";
import { fileURLToPath } from "node:url";
import sirv from "sirv";

export const SITE = process.env.CAVATINA_SITE ?? fileURLToPath(new URL("../../target/site", import.meta.url));

/** @param {Record<string, string>} folders The folder for each path prefix. The first match is used. */
export async function serveFiles(folders) {
  const mounts = Object.entries(folders).map(([prefix, folder]) => ({ prefix, serve: sirv(folder, { dev: true }) }));
  /** @type {{ path: string, time: number, bytes: number, status: number }[]} */
  const requests = [];
  /** @type {Map<RegExp, Promise<void> | "fail">} */
  const obstacles = new Map();

  const server = createServer(async (request, response) => {
    const path = request.url ?? "";
    const time = Date.now();
    const obstacle = await [...obstacles].find(([pattern]) => pattern.test(path))?.[1];
    const mount = mounts.find(({ prefix }) => path.startsWith(prefix));
    if (obstacle === "fail" || !mount) {
      response.writeHead(mount ? 503 : 404).end();
    } else {
      request.url = path.slice(mount.prefix.length - 1);
      response.setHeader("content-length", 0);
      mount.serve(request, response, () => void response.writeHead(404).end());
    }
    requests.push({
      path,
      time,
      bytes: Number(response.getHeader("content-length") ?? 0),
      status: response.statusCode,
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());

  return {
    origin: `http://127.0.0.1:${port}`,
    requests,
    /** The whole size of every file that was asked for up to `time`. */
    bytesUntil: (time) => requests.reduce((sum, request) => sum + (request.time <= time ? request.bytes : 0), 0),
    /** Answers matching paths with an error until the returned function is called. */
    fail(pattern) {
      obstacles.set(pattern, "fail");
      return () => obstacles.delete(pattern);
    },
    /** Keeps matching requests waiting until the returned function is called. */
    hold(pattern) {
      let release = () => {};
      obstacles.set(pattern, new Promise((resolve) => (release = resolve)));
      return release;
    },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
