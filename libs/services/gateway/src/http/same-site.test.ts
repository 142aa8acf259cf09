import { expect, test } from 'vitest';
import { sameSiteCheck } from './same-site.ts';

const check = sameSiteCheck({ host: 'Box.lan', publicUrl: 'https://gate.example.com/tools' });
const forbidden = (words) => expect.objectContaining({ code: 'forbidden', message: expect.stringContaining(words) });

test.each([
  ['127.0.0.1:7423', undefined],
  ['[::1]:7423', 'http://[::1]:7423'],
  ['LOCALHOST', undefined],
  ['localhost:7423', 'http://localhost:7423'],
  ['box.lan:7423', undefined],
  ['gate.example.com', 'https://gate.example.com'],
  ['10.0.0.5:7423', 'https://gate.example.com'],
])('Host %s with Origin %s is taken', (host, origin) => {
  expect(() => check(host, origin)).not.toThrow();
});

test.each([
  undefined,
  '',
  'evil.test',
  'localhost.evil.test',
  '127.0.0.1.evil.test:7423',
  'localhost:1@evil.test',
  'a.gate.example.com',
])('Host %s is refused, even as its own origin', (host) =>
  expect(() => check(host, `http://${host}`)).toThrow(forbidden('Host header')),
);

test.each([
  'null',
  '',
  'http://evil.test',
  'http://localhost:3000',
  'http://gate.example.com',
  'https://gate.example.com.evil.test',
])('Origin %j is refused', (origin) =>
  expect(() => check('localhost:7423', origin)).toThrow(forbidden('another web origin')),
);
