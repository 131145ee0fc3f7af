// Runs before the plugin's own files, and connects the SDK to the glue.

import { serveCallback } from "./callback";
import { crash } from "./errors";
import { serveFilter, serveInventory, serveLookup, serveTest } from "./function";
import { forgetRandomness } from "./globals";
import { glue, type Hooks } from "./glue";
import { serveModule } from "./module";
import { noteRejection, settle } from "./promises";
import { serveStrategy } from "./strategy";

const hooks: Hooks = {
  module: serveModule,
  strategy: serveStrategy,
  callback: serveCallback,
  filter: serveFilter,
  test: serveTest,
  lookup: serveLookup,
  inventory: serveInventory,
  crash,
  rejected: noteRejection,
  overflowed: () => crash(new RangeError("the stack is full: recursion is endless or too deep")),
  ready(): void {
    settle(() => undefined);
    forgetRandomness();
  },
};

// The default of ten frames often ends inside a package, before the author's own line.
Object.assign(Error, { stackTraceLimit: 50 });
Object.assign(glue, hooks);
