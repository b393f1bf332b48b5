requests:
  replay.begin:
    summary: Starts recording input.
    since: '1.17'
    state: any
    answer: reply
  replay.abort:
    summary: Stops recording or playing.
    since: '1.17'
    state: any
    answer: reply
  replay.status:
    summary: Whether a replay records or plays.
    since: '1.17'
    state: any
    answer: reply
    reply:
      type: object
      required: [executing, saving]
      properties:
        executing: {type: boolean}
        saving: {type: boolean}
  replay.flush:
    summary: Takes the records made so far.
    since: '1.17'
    state: game
    answer: reply
    reply:
      type: object
      required: [version, base64]
      properties:
        version: {type: integer, format: uint32}
        base64: {type: string}
  replay.execute:
    summary: Plays records, timed from boot.
    since: '1.17'
    state: game
    answer: reply
    params:
      type: object
      required: [version, base64]
      properties:
        version: {type: integer, format: uint32}
        base64: {type: string}
  replay.time.get:
    summary: The clock at power-on, in Unix seconds.
    since: '1.17'
    state: game
    answer: reply
    reply:
      type: object
      required: [value]
      properties:
        value: {type: integer, format: uint64}
  replay.time.set:
    summary: Sets the clock at power-on.
    since: '1.17'
    state: game
    answer: reply
    params:
      type: object
      required: [value]
      properties:
        value: {type: integer, format: uint32}
