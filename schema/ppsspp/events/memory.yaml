requests:
  memory.breakpoint.add:
    summary: Adds a memory breakpoint.
    since: '1.17'
    state: game
    answer: reply
    params:
      type: object
      required: [address, size]
      properties:
        address: {type: integer, format: uint32}
        size: {type: integer, format: uint32}
        read: {type: boolean}
        write: {type: boolean}
        change: {type: boolean}
        enabled: {type: boolean}
        log: {type: boolean}
        condition: {type: string}
        logFormat: {type: string}
  memory.breakpoint.update:
    summary: Changes a memory breakpoint.
    since: '1.17'
    state: game
    answer: reply
    params:
      type: object
      required: [address, size]
      properties:
        address: {type: integer, format: uint32}
        size: {type: integer, format: uint32}
        read: {type: boolean}
        write: {type: boolean}
        change: {type: boolean}
        enabled: {type: boolean}
        log: {type: boolean}
        condition: {type: string}
        logFormat: {type: string}
  memory.breakpoint.remove:
    summary: Removes a memory breakpoint.
    since: '1.17'
    state: game
    answer: reply
    params:
      type: object
      required: [address, size]
      properties:
        address: {type: integer, format: uint32}
        size: {type: integer, format: uint32}
  memory.breakpoint.list:
    summary: Lists every memory breakpoint.
    since: '1.17'
    state: game
    answer: reply
    reply:
      type: object
      required: [breakpoints]
      properties:
        breakpoints: {type: array, items: {$ref: '#/$defs/MemoryBreakpoint'}}
  memory.read_u8:
    summary: Reads 8 bits, JIT markers included.
    since: '1.17'
    state: game
    answer: reply
    params:
      type: object
      required: [address]
      properties:
        address: {type: integer, format: uint32}
    reply:
      type: object
      required: [value]
      properties:
        value: {type: integer, format: uint32}
        uintValue: {type: integer, format: uint32}
  memory.write_u8:
    summary: Writes 8 bits.
    since: '1.17'
    state: game
    answer: reply
    params:
      type: object
      required: [address, value]
      properties:
        address: {type: integer, format: uint32}
        value: {type: integer, format: uint32}
    reply:
      type: object
      required: [value]
      properties:
        value: {type: integer, format: uint32}
  memory.read_u16:
    summary: Reads 16 bits, JIT markers included.
    since: '1.17'
    state: game
    answer: reply
    params:
      type: object
      required: [address]
      properties:
        address: {type: integer, format: uint32}
    reply:
      type: object
      required: [value]
      properties:
        value: {type: integer, format: uint32}
        uintValue: {type: integer, format: uint32}
  memory.write_u16:
    summary: Writes 16 bits.
    since: '1.17'
    state: game
    answer: reply
    params:
      type: object
      required: [address, value]
      properties:
        address: {type: integer, format: uint32}
        value: {type: integer, format: uint32}
    reply:
      type: object
      required: [value]
      properties:
        value: {type: integer, format: uint32}
  memory.read_u32:
    summary: Reads 32 bits, JIT markers included.
    since: '1.17'
    state: game
    answer: reply
    params:
      type: object
      required: [address]
      properties:
        address: {type: integer, format: uint32}
    reply:
      type: object
      required: [value]
      properties:
        value: {type: integer, format: uint32}
        uintValue: {type: integer, format: uint32}
  memory.write_u32:
    summary: Writes 32 bits.
    since: '1.17'
    state: game
    answer: reply
    params:
      type: object
      required: [address, value]
      properties:
        address: {type: integer, format: uint32}
        value: {type: integer, format: uint32}
    reply:
      type: object
      required: [value]
      properties:
        value: {type: integer, format: uint32}
  memory.read:
    summary: 'Reads bytes. `replacements: false` hides JIT markers.'
    since: '1.17'
    state: game
    answer: reply
    timeout_s: 10
    params:
      type: object
      required: [address, size]
      properties:
        address: {type: integer, format: uint32}
        size: {type: integer, format: uint32}
        replacements: {type: boolean}
    reply:
      type: object
      required: [base64]
      properties:
        base64: {type: string}
  memory.readString:
    summary: Reads up to a NUL. Releases send invalid UTF-8 for other encodings.
    since: '1.17'
    state: game
    answer: reply
    params:
      type: object
      required: [address]
      properties:
        address: {type: integer, format: uint32}
        type: {type: string, enum: [utf-8, base64]}
    reply:
      type: object
      properties:
        value: {type: string}
        base64: {type: string}
  memory.write:
    summary: Writes bytes and invalidates compiled code.
    since: '1.17'
    state: game
    answer: reply
    params:
      type: object
      required: [address, base64]
      properties:
        address: {type: integer, format: uint32}
        base64: {type: string}
  memory.base:
    summary: Where guest memory lies in the host process.
    since: '1.17'
    state: any
    answer: reply
    reply:
      type: object
      required: [addressHex]
      properties:
        addressHex: {type: string}
  memory.mapping:
    summary: The memory map.
    since: '1.17'
    state: any
    answer: reply
    reply:
      type: object
      required: [ranges]
      properties:
        ranges: {type: array, items: {$ref: '#/$defs/MemoryRange'}}
  memory.disasm:
    summary: Disassembles at most 10,000 lines.
    since: '1.17'
    state: game
    answer: reply
    params:
      type: object
      required: [address]
      properties:
        address: {type: integer, format: uint32}
        count: {type: integer, format: uint32}
        end: {type: integer, format: uint32}
        displaySymbols: {type: boolean}
        thread: {type: integer, format: uint32}
    reply:
      type: object
      required: [lines]
      properties:
        lines: {type: array, items: {$ref: '#/$defs/DisasmLine'}}
  memory.searchDisasm:
    summary: Searches disassembly. Never returns if `end` is unaligned.
    since: '1.17'
    state: game
    answer: reply
    timeout_s: 30
    params:
      type: object
      required: [address, match]
      properties:
        address: {type: integer, format: uint32}
        match: {type: string}
        end: {type: integer, format: uint32}
        displaySymbols: {type: boolean}
        findAll: {type: boolean}
        thread: {type: integer, format: uint32}
    reply:
      type: object
      required: [address]
      properties:
        address: {anyOf: [{type: integer, format: uint32}, {type: 'null'}]}
        addresses: {type: array, items: {type: integer, format: uint32}}
  memory.assemble:
    summary: Assembles with armips, straight into memory.
    since: '1.17'
    state: game
    answer: reply
    params:
      type: object
      required: [address, code]
      properties:
        address: {type: integer, format: uint32}
        code: {type: string}
    reply:
      type: object
      required: [encoding]
      properties:
        encoding: {type: integer, format: uint32}
  memory.search:
    summary: Searches for a value or masked bytes.
    since: master
    state: game
    answer: reply
    timeout_s: 30
    params:
      type: object
      required: [address, size, type]
      properties:
        address: {type: integer, format: uint32}
        size: {type: integer, format: uint32}
        type: {type: string, enum: [u8, u16, u32, float, bytes]}
        value: {type: string}
        base64: {type: string}
        maskBase64: {type: string}
        align: {type: integer, format: uint32}
        maxResults: {type: integer, format: uint32}
    reply:
      type: object
      required: [matches, truncated]
      properties:
        matches: {type: array, items: {type: integer, format: uint32}}
        truncated: {type: boolean}
  memory.info.config:
    summary: Turns detailed memory tagging on or off.
    since: '1.17'
    state: any
    answer: reply
    params:
      type: object
      properties:
        detailed: {type: boolean}
    reply:
      type: object
      required: [detailed]
      properties:
        detailed: {type: boolean}
  memory.info.set:
    summary: Tags a range.
    since: '1.17'
    state: game
    answer: reply
    params:
      type: object
      required: [address, size, type]
      properties:
        address: {type: integer, format: uint32}
        size: {type: integer, format: uint32}
        type: {type: string}
        tag: {type: string}
        pc: {type: integer, format: uint32}
  memory.info.list:
    summary: The tags on a range.
    since: '1.17'
    state: game
    answer: reply
    timeout_s: 15
    params:
      type: object
      required: [address, size]
      properties:
        address: {type: integer, format: uint32}
        size: {type: integer, format: uint32}
        type: {type: string}
    reply:
      type: object
      required: [extents]
      properties:
        extents: {type: array, items: {$ref: '#/$defs/Extent'}}
  memory.info.search:
    summary: The first tag that contains a text.
    since: '1.17'
    state: game
    answer: reply
    timeout_s: 15
    params:
      type: object
      required: [match]
      properties:
        match: {type: string}
        address: {type: integer, format: uint32}
        end: {type: integer, format: uint32}
        type: {type: string}
    reply:
      type: object
      required: [extent]
      properties:
        extent: {anyOf: [{$ref: '#/$defs/Extent'}, {type: 'null'}]}
