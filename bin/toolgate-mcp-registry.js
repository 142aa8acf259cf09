#!/usr/bin/env node
import '../dist/toolgate-mcp-registry.js';
