requests:
  version:
    summary: Names the client and the emulator.
    since: '1.17'
    state: any
    answer: reply
    params:
      type: object
      properties:
        name: {type: string}
        version: {type: string}
    reply:
      type: object
      required: [name, version]
      properties:
        name: {type: string}
        version: {type: string}
        pid: {type: integer, format: uint32}
        path: {anyOf: [{type: string}, {type: 'null'}]}
  broadcast.config.get:
    summary: Which broadcasts this connection has muted.
    since: '1.17'
    state: any
    answer: reply
    reply:
      type: object
      required: [disallowed]
      properties:
        disallowed: {type: object, additionalProperties: {type: boolean}}
  broadcast.config.set:
    summary: Mutes broadcasts. Releases refuse it as the first message.
    since: '1.17'
    state: any
    answer: reply
    params:
      type: object
      required: [disallowed]
      properties:
        disallowed: {type: object, additionalProperties: {type: boolean}}
    reply:
      type: object
      required: [disallowed]
      properties:
        disallowed: {type: object, additionalProperties: {type: boolean}}
  client.config.get:
    summary: Settings of this connection.
    since: master
    state: any
    answer: reply
    reply:
      type: object
      required: [acknowledgeDeferred]
      properties:
        acknowledgeDeferred: {type: boolean}
  client.config.set:
    summary: Asks for a `deferred` answer to requests that finish later.
    since: master
    state: any
    answer: reply
    params:
      type: object
      properties:
        acknowledgeDeferred: {type: boolean}
    reply:
      type: object
      required: [acknowledgeDeferred]
      properties:
        acknowledgeDeferred: {type: boolean}
