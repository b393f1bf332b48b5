requests:
  input.buttons.send:
    summary: Sets buttons down or up.
    since: '1.17'
    state: any
    answer: reply
    params:
      type: object
      required: [buttons]
      properties:
        buttons: {type: object, additionalProperties: {type: boolean}}
  input.buttons.press:
    summary: Presses for about `duration` frames of host time.
    since: '1.17'
    state: running
    answer: late
    timeout_s: 30
    params:
      type: object
      required: [button]
      properties:
        button: {type: string}
        duration: {type: integer, format: uint32}
  input.analog.send:
    summary: Moves a stick, from -1 to 1.
    since: '1.17'
    state: any
    answer: reply
    params:
      type: object
      required: [x, y]
      properties:
        x: {type: number}
        y: {type: number}
        stick: {type: string, enum: [left, right]}
