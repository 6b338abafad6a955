// What every page runs.

import "./forms.js";
import { localise, start } from "./live.js";

localise(document);
start();
