// @ts-check
import { export_wav, initSync } from "./cavatina_audio.js";

self.onmessage = ({ data: [module, project], ports: [page] }) => {
  initSync({ module });
  export_wav(project, page);
};
