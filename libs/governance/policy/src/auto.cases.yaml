# Each case is one auto rule's `when`, with arguments that it approves and arguments that it leaves to a person.

eq:
  when: { a: { eq: test } }
  approves: [{ a: test }]
  leaves: [{ a: Test }, { a: 1 }, { a: null }, {}]
in:
  when: { a: { in: [main, 7] } }
  approves: [{ a: main }, { a: 7 }]
  leaves: [{ a: '7' }, { a: true }]
gt and lt:
  when: { a: { gt: 0, lt: 5000 } }
  approves: [{ a: 1 }, { a: 4999.99 }]
  leaves: [{ a: 0 }, { a: 5000 }, { a: '1' }, { a: null }, { a: false }, { a: {} }, {}]
regex:
  when: { a: { regex: '^T-\d+$' } }
  approves: [{ a: T-1 }]
  leaves: [{ a: "T-1\nx" }, { a: "T-1\0" }, { a: 1 }]
glob:
  when: { a: { glob: 'drafts/**' } }
  approves: [{ a: drafts/a.md }]
  leaves: [{ a: drafts/../secrets }, { a: x/../drafts/a.md }, { a: other/a.md }]
under:
  when: { a: { under: /srv/drafts } }
  approves: [{ a: /srv/drafts/a }]
  leaves: [{ a: /srv/drafts/../a }, { a: /srv/drafts2 }, { a: drafts/a }, { a: '~/a' }]
not:
  when: { a: { not: { eq: main } } }
  approves: [{ a: dev }]
  leaves: [{ a: main }, { a: 1 }, { a: null }, { a: [dev, main] }, {}]
exists:
  when: { a: { exists: true }, force: { exists: false } }
  approves: [{ a: 1 }]
  leaves: [{}, { a: 1, force: false }, { a: 1, force: null }, { a: 1, force: [] }]
every element must match:
  when: { a: { lt: 5 } }
  approves: [{ a: [1, 2] }, { a: [[1], [2]] }]
  leaves: [{ a: [1, 9] }, { a: [1, '2'] }, { a: [] }, { a: [1, []] }]
every element must have the path:
  when: { items.price: { lt: 5 } }
  approves: [{ items: [{ price: 1 }, { price: 2 }] }]
  leaves:
    [
      { items: [{ price: 1 }, {}] },
      { items: [{ price: 1 }, 7] },
      { items: [] },
      { items: { price: 9 }, items.price: 1 },
    ]
no condition:
  when: {}
  approves: [{}, { a: 1 }]
  leaves: []
exists, in every element:
  when: { items.ticket: { exists: true } }
  approves: [{ items: [{ ticket: a }, { ticket: null }] }]
  leaves: [{ items: [{ ticket: a }, {}] }]
a key with a dot does not stand in for the argument:
  when: { refund.amount: { lt: 5 } }
  approves: [{ refund: { amount: 1 } }]
  leaves: [{ refund: {}, refund.amount: 1 }, { refund.amount: 1 }]
