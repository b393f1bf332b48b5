description: Presses and releases a key, or types a text. A stopped game gets it when it runs.
prefixed: false
toolset: core
effect: control
errors: []
examples:
  - {key: enter}
input:
  type: object
  x-needs: {'*': [key|text]}
  properties:
    key: {type: string, maxLength: 32, description: 'such as a, 1, f1, enter, esc, space, up, kp5 or leftshift'}
    text: {type: string, maxLength: 4096, description: 'ASCII, where a new line is Enter'}
    session_id: {type: string}
output: {$ref: '#/$defs/Input'}
