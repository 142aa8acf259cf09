#!/usr/bin/env node
import '../dist/toolgate-tool-adapter.js';
