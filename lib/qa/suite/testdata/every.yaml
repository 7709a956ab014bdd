version: 1
conversations:
  - name: tracks an order
    repeat: 5
    pass: 4
    turns:
      - say: Where is my order?
        expect: {matches: '(?i)order number', neverCalls: cancel_order}
      - say: 007
        expect:
          contains: [shipped, "007"]
          absent: tomorrow
          notMatches: '\d+ days'
          calls: find_order
          toolsSucceed: true
          within: 10s
tools:
  - {name: find_order, input: {id: "007", since: 2026-01-02, n: 1.50, tags: [a, null, true]}, expect: {contains: shipped}}
  - {name: find_order, input: {id: ""}, expect: {rejects: true}}
workflows:
  - name: refund
    label: a denied refund
    input: {amount: 20}
    deny: review
    stepOutputs: {assess: {amount: 5}}
    signals: {paid: true}
    expect: {reaches: [assess, decline], avoids: pay, exitCode: 0}
