#!/usr/bin/env node
// Stands where Hermes would, and does what the test tells it over a socket.
if (process.argv.some((word) => ['--version', '--print-runtime-command'].includes(word))) process.exit(0);

const socket = require('node:net').connect(process.env.PUPPET_SOCKET);
const tell = (message) => socket.write(`${JSON.stringify(message)}\n`);
const tellSize = () => tell({ size: [process.stdout.columns, process.stdout.rows] });

process.stdin.setRawMode(true).on('data', (bytes) => tell({ input: bytes.toString('latin1') }));
process.stdout.on('resize', tellSize);
require('node:readline')
  .createInterface({ input: socket })
  .on('close', () => process.exit(0))
  .on('line', (line) => {
    const { print, exit, signal } = JSON.parse(line);
    if (print) process.stdout.write(print);
    if (signal) process.kill(process.pid, signal);
    if (exit !== undefined) process.exit(exit);
  });
tell({ size: [process.stdout.columns, process.stdout.rows], channel: process.env.OMH_CHANNEL });
