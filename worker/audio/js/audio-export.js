import { export_wav, initSync } from "./cavatina_audio.js";

onmessage = ({ data: [module, project], ports: [page] }) => {
  initSync({ module });
  export_wav(project, page);
};
