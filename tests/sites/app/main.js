import { createElement } from "react";
import { createRoot } from "react-dom/client";
import "./style.css";

import("./report.js").then(({ report }) => {
  createRoot(document.getElementById("root")).render(createElement("p", null, report()));
});
