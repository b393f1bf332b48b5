definitions:
  Game:
    type: object
    required: [id, version, title]
    properties:
      id: {type: string}
      version: {type: string}
      title: {type: string}
  CpuBreakpoint:
    type: object
    required: [address, enabled, log, condition, logFormat]
    properties:
      address: {type: integer, format: uint32}
      enabled: {type: boolean}
      log: {type: boolean}
      condition: {anyOf: [{type: string}, {type: 'null'}]}
      logFormat: {anyOf: [{type: string}, {type: 'null'}]}
      symbol: {anyOf: [{type: string}, {type: 'null'}]}
      code: {type: string}
      hits: {type: integer, format: uint32}
  MemoryBreakpoint:
    type: object
    required: [address, size, enabled, log, condition, logFormat, read, write, change, hits]
    properties:
      address: {type: integer, format: uint32}
      size: {type: integer, format: uint32}
      enabled: {type: boolean}
      log: {type: boolean}
      condition: {anyOf: [{type: string}, {type: 'null'}]}
      logFormat: {anyOf: [{type: string}, {type: 'null'}]}
      read: {type: boolean}
      write: {type: boolean}
      change: {type: boolean}
      hits: {type: integer, format: uint32}
      symbol: {anyOf: [{type: string}, {type: 'null'}]}
  RegisterBreakpoint:
    type: object
    required: [register, name, hits, enabled, log, condition, logFormat]
    properties:
      register: {type: integer, format: uint32}
      name: {type: string}
      hits: {type: integer, format: uint32}
      enabled: {type: boolean}
      log: {type: boolean}
      condition: {anyOf: [{type: string}, {type: 'null'}]}
      logFormat: {anyOf: [{type: string}, {type: 'null'}]}
  RegisterCategory:
    type: object
    required: [id, name, registerNames, uintValues, floatValues]
    properties:
      id: {type: integer, format: uint32}
      name: {type: string}
      registerNames: {type: array, items: {type: string}}
      uintValues: {type: array, items: {type: integer, format: uint32}}
      floatValues: {type: array, items: {type: string}}
  MemoryRange:
    type: object
    required: [type, subtype, name, address, size]
    properties:
      type: {type: string}
      subtype: {type: string}
      name: {type: string}
      address: {type: integer, format: uint32}
      size: {type: integer, format: uint32}
  Extent:
    type: object
    required: [type, address, size, ticks, pc, tag, allocated]
    properties:
      type: {type: string}
      address: {type: integer, format: uint32}
      size: {type: integer, format: uint32}
      ticks: {type: number}
      pc: {type: integer, format: uint32}
      tag: {type: string}
      allocated: {type: boolean}
  Thread:
    type: object
    required: [id, name, status, statuses, pc, entry, currentStackSize, priority, waitType, isCurrent]
    properties:
      id: {type: integer, format: uint32}
      name: {type: string}
      status: {type: integer, format: int64}
      statuses: {type: array, items: {type: string}}
      pc: {type: integer, format: uint32}
      entry: {type: integer, format: uint32}
      initialStackSize: {type: integer, format: uint32, description: 'Before master: really the stack address.'}
      initialStack: {type: integer, format: uint32}
      currentStackSize: {type: integer, format: uint32}
      priority: {type: integer, format: int64}
      waitType: {type: integer, format: int64}
      isCurrent: {type: boolean}
  Symbol:
    type: object
    required: [address, size, name]
    properties:
      address: {type: integer, format: uint32}
      size: {type: integer, format: uint32}
      name: {type: string}
      type: {type: string}
  Module:
    type: object
    required: [address, size, name, isActive]
    properties:
      address: {type: integer, format: uint32}
      size: {type: integer, format: uint32}
      name: {type: string}
      isActive: {type: boolean}
  StackFrame:
    type: object
    required: [entry, pc, sp, stackSize, code]
    properties:
      entry: {type: integer, format: uint32}
      pc: {type: integer, format: uint32}
      sp: {type: integer, format: uint32}
      stackSize: {type: integer, format: int64}
      code: {type: string}
      file: {anyOf: [{type: string}, {type: 'null'}]}
      line: {anyOf: [{type: integer, format: uint32}, {type: 'null'}]}
  DisasmLine:
    type: object
    required: [type, address, addressSize, encoding, name, params]
    properties:
      type: {type: string}
      address: {type: integer, format: uint32}
      addressSize: {type: integer, format: uint32}
      encoding: {type: integer, format: uint32}
      name: {type: string}
      params: {type: string}
  GeCommand:
    type: object
    required: [address, cmd, op, desc]
    properties:
      address: {type: integer, format: uint32}
      cmd: {type: integer, format: uint32}
      op: {type: integer, format: uint32}
      desc: {type: string}
  Rate:
    type: object
    required: [actual, target]
    properties:
      actual: {type: number}
      target: {type: number}
  FrameTiming:
    type: object
    required: [frames, sleep, pos]
    properties:
      frames: {type: array, items: {type: number}}
      sleep: {type: array, items: {type: number}}
      pos: {type: integer, format: int64}
  KernelObject:
    type: object
    required: [uid, name]
    properties:
      uid: {type: integer, format: uint32}
      name: {type: string}
      type: {type: string}
      quickInfo: {type: string}
      numWaitThreads: {type: integer, format: int64}
  Waiter:
    type: object
    required: [threadId]
    properties:
      threadId: {type: integer, format: int64}
  LogChannel:
    type: object
    required: [name, level, enabled]
    properties:
      name: {type: string}
      level: {type: string}
      enabled: {type: boolean}
  BreakpointHit:
    type: object
    required: [kind, pc]
    properties:
      kind: {type: string}
      pc: {type: integer, format: uint32}
      address: {type: integer, format: uint32}
      hits: {type: integer, format: uint32}
      paused: {type: boolean}
