requests:
  cpu.status:
    summary: Whether the CPU is stopped, and where.
    since: '1.17'
    state: any
    answer: reply
    reply:
      type: object
      required: [stepping, paused, pc, ticks]
      properties:
        stepping: {type: boolean}
        paused: {type: boolean}
        pc: {type: integer, format: uint32}
        ticks: {type: number}
        us: {type: number}
        clockHz: {type: number}
  cpu.stepping:
    summary: Pauses. Releases drop it between frames.
    since: '1.17'
    state: game
    answer: broadcast
  cpu.resume:
    summary: Resumes.
    since: '1.17'
    state: stop
    answer: broadcast
  cpu.stepInto:
    summary: One instruction. Executes nothing on 1.19 and 1.20.
    since: '1.17'
    state: game
    answer: broadcast
    params:
      type: object
      properties:
        thread: {type: integer, format: uint32}
  cpu.stepOver:
    summary: Runs past a call. Can delete a breakpoint on 1.20.
    since: '1.17'
    state: stop
    answer: broadcast
    params:
      type: object
      properties:
        thread: {type: integer, format: uint32}
  cpu.stepOut:
    summary: Runs to the caller.
    since: '1.17'
    state: stop
    answer: broadcast
    params:
      type: object
      properties:
        thread: {type: integer, format: uint32}
  cpu.runUntil:
    summary: Runs to an address. Deletes a breakpoint there on 1.20.
    since: '1.17'
    state: game
    answer: broadcast
    params:
      type: object
      required: [address]
      properties:
        address: {type: integer, format: uint32}
  cpu.nextHLE:
    summary: Runs until a system call has been made.
    since: '1.17'
    state: game
    answer: broadcast
  cpu.runUntilTime:
    summary: Runs to an emulated time, in microseconds.
    since: master
    state: game
    answer: reply
    params:
      type: object
      properties:
        us: {type: number}
        relativeUs: {type: number}
    reply:
      type: object
      required: [targetUs, us]
      properties:
        targetUs: {type: number}
        us: {type: number}
  cpu.getAllRegs:
    summary: All registers.
    since: '1.17'
    state: any
    answer: reply
    params:
      type: object
      properties:
        thread: {type: integer, format: uint32}
    reply:
      type: object
      required: [categories]
      properties:
        categories: {type: array, items: {$ref: '#/$defs/RegisterCategory'}}
  cpu.getReg:
    summary: One register, by name or by category and index.
    since: '1.17'
    state: any
    answer: reply
    params:
      type: object
      properties:
        name: {type: string}
        category: {type: integer, format: uint32}
        register: {type: integer, format: uint32}
        thread: {type: integer, format: uint32}
    reply:
      type: object
      required: [category, register, uintValue, floatValue]
      properties:
        category: {type: integer, format: uint32}
        register: {type: integer, format: uint32}
        uintValue: {type: integer, format: uint32}
        floatValue: {type: string}
  cpu.setReg:
    summary: Writes a register.
    since: '1.17'
    state: stop
    answer: reply
    params:
      type: object
      required: [value]
      properties:
        name: {type: string}
        category: {type: integer, format: uint32}
        register: {type: integer, format: uint32}
        thread: {type: integer, format: uint32}
        value: {type: integer, format: uint32}
    reply:
      type: object
      required: [category, register, uintValue, floatValue]
      properties:
        category: {type: integer, format: uint32}
        register: {type: integer, format: uint32}
        uintValue: {type: integer, format: uint32}
        floatValue: {type: string}
  cpu.evaluate:
    summary: Evaluates an expression. Bare numbers are hexadecimal.
    since: '1.17'
    state: game
    answer: reply
    params:
      type: object
      required: [expression]
      properties:
        expression: {type: string}
        thread: {type: integer, format: uint32}
    reply:
      type: object
      required: [uintValue, floatValue]
      properties:
        uintValue: {type: integer, format: uint32}
        floatValue: {type: string}
  cpu.breakpoint.add:
    summary: Adds an execution breakpoint.
    since: '1.17'
    state: game
    answer: reply
    params:
      type: object
      required: [address]
      properties:
        address: {type: integer, format: uint32}
        enabled: {type: boolean}
        log: {type: boolean}
        condition: {type: string}
        logFormat: {type: string}
  cpu.breakpoint.update:
    summary: Changes an execution breakpoint.
    since: '1.17'
    state: game
    answer: reply
    params:
      type: object
      required: [address]
      properties:
        address: {type: integer, format: uint32}
        enabled: {type: boolean}
        log: {type: boolean}
        condition: {type: string}
        logFormat: {type: string}
  cpu.breakpoint.remove:
    summary: Removes an execution breakpoint.
    since: '1.17'
    state: game
    answer: reply
    params:
      type: object
      required: [address]
      properties:
        address: {type: integer, format: uint32}
  cpu.breakpoint.list:
    summary: Lists every execution breakpoint.
    since: '1.17'
    state: game
    answer: reply
    reply:
      type: object
      required: [breakpoints]
      properties:
        breakpoints: {type: array, items: {$ref: '#/$defs/CpuBreakpoint'}}
  cpu.regBreakpoint.add:
    summary: Adds a register breakpoint.
    since: master
    state: game
    answer: reply
    params:
      type: object
      properties:
        name: {type: string}
        register: {type: integer, format: uint32}
        enabled: {type: boolean}
        log: {type: boolean}
        condition: {type: string}
        logFormat: {type: string}
  cpu.regBreakpoint.update:
    summary: Changes a register breakpoint.
    since: master
    state: game
    answer: reply
    params:
      type: object
      properties:
        name: {type: string}
        register: {type: integer, format: uint32}
        enabled: {type: boolean}
        log: {type: boolean}
        condition: {type: string}
        logFormat: {type: string}
  cpu.regBreakpoint.remove:
    summary: Removes a register breakpoint.
    since: master
    state: game
    answer: reply
    params:
      type: object
      properties:
        name: {type: string}
        register: {type: integer, format: uint32}
  cpu.regBreakpoint.list:
    summary: Lists every register breakpoint.
    since: master
    state: game
    answer: reply
    reply:
      type: object
      required: [breakpoints]
      properties:
        breakpoints: {type: array, items: {$ref: '#/$defs/RegisterBreakpoint'}}
