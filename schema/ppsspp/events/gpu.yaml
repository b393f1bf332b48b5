requests:
  gpu.buffer.screenshot:
    summary: The screen. Always fails from 1.19 on.
    since: '1.17'
    state: stop
    answer: reply
    params:
      type: object
      properties:
        type: {type: string, enum: [uri, base64]}
        alpha: {type: boolean}
        stackWidth: {type: integer, format: uint32}
    reply:
      type: object
      required: [width, height]
      properties:
        width: {type: integer, format: uint32}
        height: {type: integer, format: uint32}
        uri: {type: string}
        base64: {type: string}
        format: {type: string}
        flipped: {type: boolean}
        isFramebuffer: {type: boolean}
  gpu.buffer.renderColor:
    summary: The colour buffer. Always fails from 1.19 on.
    since: '1.17'
    state: stop
    answer: reply
    params:
      type: object
      properties:
        type: {type: string, enum: [uri, base64]}
        alpha: {type: boolean}
        stackWidth: {type: integer, format: uint32}
    reply:
      type: object
      required: [width, height]
      properties:
        width: {type: integer, format: uint32}
        height: {type: integer, format: uint32}
        uri: {type: string}
        base64: {type: string}
        format: {type: string}
        flipped: {type: boolean}
        isFramebuffer: {type: boolean}
  gpu.buffer.renderDepth:
    summary: The depth buffer. Always fails from 1.19 on.
    since: '1.17'
    state: stop
    answer: reply
    params:
      type: object
      properties:
        type: {type: string, enum: [uri, base64]}
        alpha: {type: boolean}
        stackWidth: {type: integer, format: uint32}
    reply:
      type: object
      required: [width, height]
      properties:
        width: {type: integer, format: uint32}
        height: {type: integer, format: uint32}
        uri: {type: string}
        base64: {type: string}
        format: {type: string}
        flipped: {type: boolean}
        isFramebuffer: {type: boolean}
  gpu.buffer.renderStencil:
    summary: The stencil buffer. Always fails from 1.19 on.
    since: '1.17'
    state: stop
    answer: reply
    params:
      type: object
      properties:
        type: {type: string, enum: [uri, base64]}
        alpha: {type: boolean}
        stackWidth: {type: integer, format: uint32}
    reply:
      type: object
      required: [width, height]
      properties:
        width: {type: integer, format: uint32}
        height: {type: integer, format: uint32}
        uri: {type: string}
        base64: {type: string}
        format: {type: string}
        flipped: {type: boolean}
        isFramebuffer: {type: boolean}
  gpu.buffer.clut:
    summary: The palette. Always fails from 1.19 on.
    since: '1.17'
    state: stop
    answer: reply
    params:
      type: object
      properties:
        type: {type: string, enum: [uri, base64]}
        alpha: {type: boolean}
        stackWidth: {type: integer, format: uint32}
    reply:
      type: object
      required: [width, height]
      properties:
        width: {type: integer, format: uint32}
        height: {type: integer, format: uint32}
        uri: {type: string}
        base64: {type: string}
        format: {type: string}
        flipped: {type: boolean}
        isFramebuffer: {type: boolean}
  gpu.buffer.texture:
    summary: The bound texture. Always fails from 1.19 on.
    since: '1.17'
    state: stop
    answer: reply
    params:
      type: object
      properties:
        type: {type: string, enum: [uri, base64]}
        alpha: {type: boolean}
        stackWidth: {type: integer, format: uint32}
        level: {type: integer, format: uint32}
    reply:
      type: object
      required: [width, height]
      properties:
        width: {type: integer, format: uint32}
        height: {type: integer, format: uint32}
        uri: {type: string}
        base64: {type: string}
        format: {type: string}
        flipped: {type: boolean}
        isFramebuffer: {type: boolean}
  gpu.record.dump:
    summary: Records a frame's GE commands, textures and palettes.
    since: '1.17'
    state: running
    answer: late
    timeout_s: 20
    reply:
      type: object
      required: [uri]
      properties:
        uri: {type: string}
  gpu.stats.get:
    summary: Statistics at the next flip. Needs a connection made after boot.
    since: '1.17'
    state: running
    answer: late
    reply:
      type: object
      required: [fps, vblanksPerSecond, info, timing]
      properties:
        fps: {$ref: '#/$defs/Rate'}
        vblanksPerSecond: {$ref: '#/$defs/Rate'}
        info: {type: string}
        timing: {$ref: '#/$defs/FrameTiming'}
  gpu.stats.feed:
    summary: Sends statistics at every flip.
    since: '1.17'
    state: game
    answer: broadcast
    params:
      type: object
      properties:
        enable: {type: boolean}
  gpu.displaylist.disasm:
    summary: Decodes GE commands.
    since: master
    state: game
    answer: reply
    params:
      type: object
      required: [address]
      properties:
        address: {type: integer, format: uint32}
        count: {type: integer, format: uint32}
        end: {type: integer, format: uint32}
    reply:
      type: object
      required: [lines]
      properties:
        lines: {type: array, items: {$ref: '#/$defs/GeCommand'}}
