requests:
  game.status:
    summary: The loaded game, and whether the pause menu is open.
    since: '1.17'
    state: any
    answer: reply
    reply:
      type: object
      required: [game, paused]
      properties:
        game: {anyOf: [{$ref: '#/$defs/Game'}, {type: 'null'}]}
        paused: {type: boolean}
  game.reset:
    summary: Reboots the game. Headless answers and does nothing.
    since: '1.17'
    state: game
    answer: reply
    params:
      type: object
      properties:
        break: {type: boolean}
  game.speed.get:
    summary: The emulation speed.
    since: master
    state: any
    answer: reply
    reply:
      type: object
      required: [fastForward, percent, limitFps]
      properties:
        fastForward: {type: boolean}
        percent: {anyOf: [{type: integer, format: uint32}, {type: 'null'}]}
        limitFps: {type: number}
  game.speed.set:
    summary: Changes the emulation speed.
    since: master
    state: any
    answer: reply
    params:
      type: object
      properties:
        fastForward: {type: boolean}
        percent: {type: integer, format: uint32}
    reply:
      type: object
      required: [fastForward, percent, limitFps]
      properties:
        fastForward: {type: boolean}
        percent: {anyOf: [{type: integer, format: uint32}, {type: 'null'}]}
        limitFps: {type: number}
