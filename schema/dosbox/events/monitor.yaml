requests:
  port.read:
    summary: Gives a byte from an I/O port.
    since: '1'
    state: stop
    answer: reply
    opcode: i
    params:
      type: object
      required: [port]
      properties:
        port: {type: integer, format: uint32}
  port.write:
    summary: Writes 1, 2 or 4 bytes to an I/O port.
    since: '1'
    state: stop
    answer: reply
    opcode: o
    params:
      type: object
      required: [port, value, size]
      properties:
        port: {type: integer, format: uint32}
        value: {type: integer, format: uint32}
        size: {type: integer, format: uint32}
  device.read:
    summary: Gives a register of the emulator's integration device.
    since: '1'
    state: stop
    answer: reply
    opcode: r
    params:
      type: object
      required: [register]
      properties:
        register: {type: integer, format: uint32}
  device.write:
    summary: Writes such a register.
    since: '1'
    state: stop
    answer: reply
    opcode: w
    params:
      type: object
      required: [register, value]
      properties:
        register: {type: integer, format: uint32}
        value: {type: integer, format: uint32}
  memory.copy:
    summary: Copies between far pointers, for the memory that the file lacks.
    since: '1'
    state: stop
    answer: reply
    opcode: c
    params:
      type: object
      required: [source, target, size]
      properties:
        source: {type: integer, format: uint32}
        target: {type: integer, format: uint32}
        size: {type: integer, format: uint32}
  mouse.call:
    summary: Calls INT 33h, and leaves AX to DX in the shared block.
    since: '1'
    state: stop
    answer: reply
    opcode: m
    params:
      type: object
      required: [ax_bx, cx_dx]
      properties:
        ax_bx: {type: integer, format: uint32}
        cx_dx: {type: integer, format: uint32}
  program.load:
    summary: Loads the program that the shared block names.
    since: '1'
    state: stop
    answer: broadcast
    opcode: l
  cpu.go:
    summary: Runs as the shared block says. It forgets a retrace and a timer tick that came during the stop.
    since: '1'
    state: stop
    answer: broadcast
    opcode: g
broadcasts:
  answer: {summary: 'A request is done. The number is its result.', since: '1', opcode: 'K'}
  hello: {summary: 'The monitor has started. The number is its segment.', since: '1', opcode: 'H'}
  entry: {summary: 'The program is loaded. The number is its PSP.', since: '1', opcode: 'E'}
  not_loaded: {summary: 'DOS would not load it. The number is the error.', since: '1', opcode: 'N'}
  exit: {summary: 'The program has ended. The number is its exit code.', since: '1', opcode: 'X'}
  trap: {summary: 'An INT 3 has run.', since: '1', opcode: 'B'}
  step: {summary: 'The steps are done.', since: '1', opcode: 'S'}
  change: {summary: 'An instruction has changed a watched byte.', since: '1', opcode: 'W'}
  change_by_handler: {summary: 'An interrupt handler has changed one.', since: '1', opcode: 'V'}
  interrupt: {summary: 'A watched interrupt was raised. The number is the offset of its slot, plus 3.', since: '1', opcode: 'I'}
  pause: {summary: 'The stop that was asked for, or that was due.', since: '1', opcode: 'P'}
