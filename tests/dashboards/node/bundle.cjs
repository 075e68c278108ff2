// Bundles page/ with Grafana's libraries into the file that the argument names.
const path = require("path");

const here = (...parts) => path.join(__dirname, ...parts);
// The compatibility layer expects version 5 of the router, while the scenes library expects version 6.
const oldRouter = {
  name: "old router",
  setup(build) {
    build.onResolve({ filter: /^react-router-dom$/ }, ({ importer, kind }) => {
      if (!importer.includes("react-router-dom-v5-compat")) return undefined;
      return build.resolve("react-router-dom", { kind, resolveDir: here("node_modules/@grafana/ui") });
    });
  },
};

require("esbuild")
  .build({
    entryPoints: [here("page/main.jsx")],
    outfile: process.argv[2],
    bundle: true,
    minifyWhitespace: true,
    jsx: "automatic",
    define: { "process.env.NODE_ENV": '"production"', global: "window" },
    alias: {
      "@grafana/assistant": here("page/absent.js"),
      "@grafana/plugin-compat/datasources": here("page/services.js"),
    },
    loader: { ".css": "text" },
    plugins: [oldRouter],
    logLevel: "error",
  })
  .catch(() => process.exit(1));
