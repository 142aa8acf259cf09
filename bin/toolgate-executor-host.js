#!/usr/bin/env node
import '../dist/toolgate-executor-host.js';
