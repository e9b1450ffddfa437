import { compression } from "vite-plugin-compression2";

export default {
  plugins: [compression({ algorithms: ["brotliCompress"] })],
};
