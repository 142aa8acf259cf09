#!/usr/bin/env node
import '../dist/toolgate-gateway.js';
