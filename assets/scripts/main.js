// Entry point: mounts the book and connects transport, rendering and input.
import { Controller } from "./controller.js";
import { listenForInput } from "./input.js";
import { listenForNavigation } from "./router.js";
import { listenForFormChanges } from "./settings.js";
import { Transport } from "./transport.js";

export function startApp(element, server) {
  // Gradio's styles apply to everything inside its container, so the book moves out of it.
  const book = element.querySelector("#book");
  const main = document.createElement("main");
  main.append(book);
  document.body.prepend(main);
  document.documentElement.lang = book.lang;
  document.documentElement.dir = book.dir;

  const controller = new Controller(new Transport(server, "public" in book.dataset));
  listenForInput(book, controller);
  listenForFormChanges(book, controller);
  listenForNavigation(() => controller.loadRoute());
  controller.loadRoute();
}
