requests:
  log.channels.list:
    summary: Lists log channels.
    since: master
    state: any
    answer: reply
    reply:
      type: object
      required: [channels]
      properties:
        channels: {type: array, items: {$ref: '#/$defs/LogChannel'}}
  log.channel.set:
    summary: Changes a log channel.
    since: master
    state: any
    answer: reply
    params:
      type: object
      required: [channel]
      properties:
        channel: {type: string}
        level: {type: string, enum: [notice, error, warning, info, debug, verbose]}
        enabled: {type: boolean}
    reply:
      type: object
      required: [name, level, enabled]
      properties:
        name: {type: string}
        level: {type: string}
        enabled: {type: boolean}
