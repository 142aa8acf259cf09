# Each case is one rule's `when`, with arguments that it applies to and arguments that it spares.

eq:
  when: { a: { eq: prod } }
  applies: [{ a: prod }]
  spares: [{ a: Prod }, { a: 'prod ' }, { a: '' }]
eq false:
  when: { a: { eq: false } }
  applies: [{ a: false }, { a: 'true' }, { a: 1 }]
  spares: [{ a: true }, {}]
in:
  when: { a: { in: [main, 7] } }
  applies: [{ a: main }, { a: 7 }, { a: true }]
  spares: [{ a: dev }, { a: 8 }]
gt:
  when: { a: { gt: 100 } }
  applies: [{ a: 101 }, { a: 100.00000000000001 }, { a: 1e308 }]
  spares: [{ a: 100 }, { a: 99.5 }, { a: -1e21 }]
lt:
  when: { a: { lt: -0.5 } }
  applies: [{ a: -0.51 }, { a: -9007199254740992 }]
  spares: [{ a: -0.5 }, { a: 0 }, { a: -1e-7 }]
every operator of a condition must hold for one value:
  when: { a: { gt: 1, lt: 5 } }
  applies: [{ a: 3 }, { a: [0, 3] }]
  spares: [{ a: 5 }, { a: [0, 9] }]
every condition must hold:
  when: { a: { eq: 1 }, b: { eq: 2 } }
  applies: [{ a: 1, b: 2 }]
  spares: [{ a: 1, b: 3 }, { a: 1 }]
no condition:
  when: {}
  applies: [{}, { a: 1 }]
  spares: []

an absent argument:
  when: { a: { lt: 100 } }
  applies: [{ a: 1 }]
  spares: [{}, { b: 1 }, { A: 1 }]
an argument that is not a number:
  when: { a: { gt: 100 } }
  applies: [{ a: '5' }, { a: null }, { a: false }, { a: { b: 5 } }, { a: [5, '5'] }]
  spares: [{ a: 5 }]
an argument that is not text:
  when: { a: { regex: x } }
  applies: [{ a: 5 }, { a: null }, { a: {} }, { a: "a\0b" }]
  spares: [{ a: ab }]
arrays:
  when: { a: { eq: x } }
  applies: [{ a: [y, x] }, { a: [[y], [[x]]] }]
  spares: [{ a: [y, z] }, { a: [] }]

exists:
  when: { a: { exists: true } }
  applies: [{ a: false }, { a: null }, { a: [] }, { a: {} }]
  spares: [{}]
exists false:
  when: { a: { exists: false } }
  applies: [{}]
  spares: [{ a: false }, { a: null }, { a: [] }]
not exists:
  when: { a: { not: { exists: true } } }
  applies: [{}]
  spares: [{ a: 0 }]
an inherited name is absent:
  when: { toString: { exists: true } }
  applies: [{ toString: 1 }]
  spares: [{}]
not:
  when: { a: { not: { in: [x, y] } } }
  applies: [{ a: z }, { a: [x, z] }, { a: 5 }, { a: null }]
  spares: [{ a: x }, { a: [x, y] }, {}]
not of two operators:
  when: { a: { not: { gt: 1, lt: 5 } } }
  applies: [{ a: 0 }, { a: 9 }, { a: '3' }]
  spares: [{ a: 3 }]
not beside an operator:
  when: { a: { under: /srv, not: { under: /srv/public } } }
  applies: [{ a: /srv/x }, { a: /srv/public/../x }]
  spares: [{ a: /srv/public/x }, { a: /tmp/x }]

dotted paths:
  when: { a.b.c: { eq: 1 } }
  applies:
    [
      { a: { b: { c: 1 } } },
      { a: [{ b: { c: 2 } }, { b: [{ c: 1 }] }] },
      { a.b: { c: 1 } },
      { a.b.c: 2, a: { b.c: 1 } },
    ]
  spares: [{ a: { b: { c: 2 } } }, { a: { b: 1 } }, { a: null }, { c: 1 }]
an index in a path:
  when: { a.0: { eq: rm } }
  applies: [{ a: [rm, x] }]
  spares: [{ a: [echo, rm] }, { a: [] }]

glob:
  when: { a: { glob: '**/.env' } }
  applies: [{ a: .env }, { a: /.env }, { a: /a/.b/.env }, { a: ../.env }, { a: "a\nb/.env" }]
  spares: [{ a: a.env }, { a: /a/.env.example }, { a: /a/xenv }, { a: /a/.ENV }]
glob and path tricks:
  when: { a: { glob: /srv/*/key } }
  applies:
    [{ a: //srv//a//key }, { a: /srv/a/key/ }, { a: /srv/a/key/. }, { a: /tmp/../srv/a/./key }, { a: /srv/a/key/x/.. }]
  spares: [{ a: /srv/a/b/key }, { a: /srv/key }, { a: srv/a/key }]
not glob and path tricks:
  when: { a: { not: { glob: '/srv/**' } } }
  applies: [{ a: /srv/../etc/passwd }, { a: /etc/../srv/a }, { a: /srv2/a }]
  spares: [{ a: /srv/a/b }, { a: /srv//a }]
a glob without a slash:
  when: { a: { glob: '*.pe?' } }
  applies: [{ a: k.pem }, { a: /a/b/k.pem }, { a: k.pe😀 }]
  spares: [{ a: k.pe }, { a: kxpem }]
a glob that starts with a dot folder:
  when: { a: { glob: ./docs/* } }
  applies: [{ a: docs/a }, { a: ./docs/a }, { a: x/../docs/a }]
  spares: [{ a: /docs/a }, { a: docs/a/b }]
a glob that ends with a slash:
  when: { a: { glob: '**/.git/' } }
  applies: [{ a: /a/.git }, { a: /a/.git/ }, { a: /a/.git/. }]
  spares: [{ a: /a/.github }]
brackets and braces in a glob are literal:
  when: { a: { glob: '[a]{b,c}(d)+' } }
  applies: [{ a: '[a]{b,c}(d)+' }]
  spares: [{ a: abd }]
a glob on a URL:
  when: { a: { not: { glob: 'https://example.com/**' } } }
  applies: [{ a: 'https://example.com.evil.test/' }]
  spares: [{ a: 'https://example.com/a/b' }]

under:
  when: { a: { under: /etc/ } }
  applies: [{ a: /etc }, { a: /etc/. }, { a: //etc//x }, { a: /tmp/../etc/x }, { a: /../etc }]
  spares: [{ a: /etcetera }, { a: /etc/../tmp }, { a: / }]
under cannot place a relative path in an absolute folder:
  when: { a: { under: /etc } }
  applies: [{ a: notes.txt }, { a: ../etc }, { a: ~/x }, { a: '' }]
  spares: [{ a: /notes.txt }]
not under a relative folder:
  when: { a: { not: { under: . } } }
  applies: [{ a: .. }, { a: a/../../b }, { a: /a }, { a: ~/a }]
  spares: [{ a: a }, { a: ..a }, { a: a/../b }]
under the root:
  when: { a: { not: { under: / } } }
  applies: [{ a: a }]
  spares: [{ a: / }, { a: /a }]

regex:
  when: { a: { regex: '(?i)\bdrop\s+table\b' } }
  applies: [{ a: "select 1;\nDROP\tTable x" }]
  spares: [{ a: backdrop table }]
regex anchors hold the whole text, not a line:
  when: { a: { not: { regex: '^[a-z]+$' } } }
  applies: [{ a: "ok\n" }, { a: "ok\n!" }]
  spares: [{ a: ok }]
regex counts characters, not bytes:
  when: { a: { regex: '(?i)^É.$' } }
  applies: [{ a: é😀 }]
  spares: [{ a: e😀 }, { a: é😀😀 }]
regex with a named group:
  when: { a: { regex: '^(?<verb>rm) [(?<]\(?<$' } }
  applies: [{ a: rm ?< }, { a: rm <(< }]
  spares: [{ a: ls ?< }, { a: rm P< }, { a: rm ?P< }]
regex with quotes, a backslash and a newline:
  when: { a: { regex: "\"\\\\\n'" } }
  applies: [{ a: "x\"\\\n'" }]
  spares: [{ a: "x\"\\n'" }]
