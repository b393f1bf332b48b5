broadcasts:
  cpu.stepping:
    summary: The CPU stopped. 1.20 gives no reason.
    since: '1.17'
    fields:
      type: object
      required: [pc, ticks]
      properties:
        pc: {type: integer, format: uint32}
        ticks: {type: number}
        reason: {type: string}
        relatedAddress: {type: integer, format: uint32}
        hit: {$ref: '#/$defs/BreakpointHit'}
  cpu.resume:
    summary: The CPU runs. A short run may not send it.
    since: '1.17'
  game.start:
    summary: A game started.
    since: '1.17'
    fields:
      type: object
      required: [game]
      properties:
        game: {anyOf: [{$ref: '#/$defs/Game'}, {type: 'null'}]}
  game.quit:
    summary: The game ended.
    since: '1.17'
    fields:
      type: object
      required: [game]
      properties:
        game: {anyOf: [{$ref: '#/$defs/Game'}, {type: 'null'}]}
  game.pause:
    summary: The pause menu opened.
    since: '1.17'
    fields:
      type: object
      required: [game]
      properties:
        game: {anyOf: [{$ref: '#/$defs/Game'}, {type: 'null'}]}
  game.resume:
    summary: The pause menu closed.
    since: '1.17'
    fields:
      type: object
      required: [game]
      properties:
        game: {anyOf: [{$ref: '#/$defs/Game'}, {type: 'null'}]}
  input.buttons:
    summary: Buttons changed.
    since: '1.17'
    fields:
      type: object
      required: [buttons, changed]
      properties:
        buttons: {type: object, additionalProperties: {type: boolean}}
        changed: {type: object, additionalProperties: {type: boolean}}
  input.analog:
    summary: A stick moved.
    since: '1.17'
    fields:
      type: object
      required: [stick, x, y]
      properties:
        stick: {type: string}
        x: {type: number}
        y: {type: number}
  log:
    summary: A log line. Wrong after a connection's first 1,024 lines.
    since: '1.17'
    fields:
      type: object
      required: [timestamp, header, message, level, channel]
      properties:
        timestamp: {type: string}
        header: {type: string}
        message: {type: string}
        level: {type: integer, format: uint32}
        channel: {type: string}
  cpu.breakpoint.hit:
    summary: A breakpoint was reached, log-only ones too.
    since: master
    fields:
      type: object
      required: [sequence, hit]
      properties:
        sequence: {type: number}
        hit: {$ref: '#/$defs/BreakpointHit'}
