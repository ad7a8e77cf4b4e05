// @ts-check
import { initSync, Loader } from "./cavatina_audio.js";

self.onmessage = ({ data: module, ports: [page, worklet] }) => {
  initSync({ module });
  const loader = new Loader(page, worklet);
  page.onmessage = ({ data }) => loader.receive(data);
};
