requests:
  hle.thread.list:
    summary: Lists threads.
    since: '1.17'
    state: any
    answer: reply
    reply:
      type: object
      required: [threads]
      properties:
        threads: {type: array, items: {$ref: '#/$defs/Thread'}}
  hle.thread.wake:
    summary: Makes a waiting thread ready.
    since: '1.17'
    state: stop
    answer: reply
    params:
      type: object
      required: [thread]
      properties:
        thread: {type: integer, format: uint32}
    reply:
      type: object
      required: [thread, status]
      properties:
        thread: {type: integer, format: uint32}
        status: {type: string}
  hle.thread.stop:
    summary: Makes a thread dormant.
    since: '1.17'
    state: stop
    answer: reply
    params:
      type: object
      required: [thread]
      properties:
        thread: {type: integer, format: uint32}
    reply:
      type: object
      required: [thread, status]
      properties:
        thread: {type: integer, format: uint32}
        status: {type: string}
  hle.func.list:
    summary: Lists functions. Import stubs are named `zz_` plus the function.
    since: '1.17'
    state: game
    answer: reply
    timeout_s: 15
    reply:
      type: object
      required: [functions]
      properties:
        functions: {type: array, items: {$ref: '#/$defs/Symbol'}}
  hle.func.add:
    summary: Declares a function.
    since: '1.17'
    state: stop
    answer: reply
    params:
      type: object
      required: [address]
      properties:
        address: {type: integer, format: uint32}
        size: {type: integer, format: uint32}
        name: {type: string}
    reply:
      type: object
      required: [address, size, name]
      properties:
        address: {type: integer, format: uint32}
        size: {type: integer, format: uint32}
        name: {type: string}
  hle.func.remove:
    summary: Forgets a function.
    since: '1.17'
    state: stop
    answer: reply
    params:
      type: object
      required: [address]
      properties:
        address: {type: integer, format: uint32}
    reply:
      type: object
      required: [address, size]
      properties:
        address: {type: integer, format: uint32}
        size: {type: integer, format: uint32}
  hle.func.removeRange:
    summary: Forgets the functions in a range.
    since: '1.17'
    state: stop
    answer: reply
    params:
      type: object
      required: [address, size]
      properties:
        address: {type: integer, format: uint32}
        size: {type: integer, format: uint32}
    reply:
      type: object
      required: [count]
      properties:
        count: {type: integer, format: uint32}
  hle.func.rename:
    summary: Renames a function.
    since: '1.17'
    state: stop
    answer: reply
    params:
      type: object
      required: [address, name]
      properties:
        address: {type: integer, format: uint32}
        name: {type: string}
    reply:
      type: object
      required: [address, size, name]
      properties:
        address: {type: integer, format: uint32}
        size: {type: integer, format: uint32}
        name: {type: string}
  hle.func.scan:
    summary: Detects functions in a range.
    since: '1.17'
    state: stop
    answer: reply
    timeout_s: 30
    params:
      type: object
      required: [address, size]
      properties:
        address: {type: integer, format: uint32}
        size: {type: integer, format: uint32}
        remove: {type: boolean}
  hle.module.list:
    summary: Lists user modules.
    since: '1.17'
    state: game
    answer: reply
    reply:
      type: object
      required: [modules]
      properties:
        modules: {type: array, items: {$ref: '#/$defs/Module'}}
  hle.backtrace:
    summary: Walks the stack.
    since: '1.17'
    state: stop
    answer: reply
    params:
      type: object
      properties:
        thread: {type: integer, format: uint32}
    reply:
      type: object
      required: [frames]
      properties:
        frames: {type: array, items: {$ref: '#/$defs/StackFrame'}}
        walked: {type: boolean}
  hle.data.list:
    summary: Lists data symbols.
    since: master
    state: game
    answer: reply
    reply:
      type: object
      required: [data]
      properties:
        data: {type: array, items: {$ref: '#/$defs/Symbol'}}
  hle.data.add:
    summary: Declares a data symbol.
    since: master
    state: stop
    answer: reply
    params:
      type: object
      required: [address, size, type]
      properties:
        address: {type: integer, format: uint32}
        size: {type: integer, format: uint32}
        type: {type: string, enum: [byte, halfword, word, ascii]}
        name: {type: string}
    reply:
      type: object
      required: [address, size, name, type]
      properties:
        address: {type: integer, format: uint32}
        size: {type: integer, format: uint32}
        name: {type: string}
        type: {type: string}
  hle.data.remove:
    summary: Forgets a data symbol.
    since: master
    state: stop
    answer: reply
    params:
      type: object
      required: [address]
      properties:
        address: {type: integer, format: uint32}
    reply:
      type: object
      required: [address, size]
      properties:
        address: {type: integer, format: uint32}
        size: {type: integer, format: uint32}
  hle.data.rename:
    summary: Renames a data symbol.
    since: master
    state: stop
    answer: reply
    params:
      type: object
      required: [address, name]
      properties:
        address: {type: integer, format: uint32}
        name: {type: string}
    reply:
      type: object
      required: [address, size, name]
      properties:
        address: {type: integer, format: uint32}
        size: {type: integer, format: uint32}
        name: {type: string}
  hle.module.saveSymbols:
    summary: Saves a module's `.ppsym` file.
    since: master
    state: game
    answer: reply
    params:
      type: object
      required: [name]
      properties:
        name: {type: string}
    reply:
      type: object
      required: [path]
      properties:
        path: {type: string}
  hle.game.saveSymbols:
    summary: Saves the symbols outside any module.
    since: master
    state: game
    answer: reply
    reply:
      type: object
      required: [path]
      properties:
        path: {type: string}
        saved: {type: boolean}
  hle.module.loadSymbols:
    summary: Loads a module's `.ppsym` file.
    since: master
    state: game
    answer: reply
    params:
      type: object
      required: [name]
      properties:
        name: {type: string}
    reply:
      type: object
      required: [path]
      properties:
        path: {type: string}
  hle.game.loadSymbols:
    summary: Loads the symbols outside any module.
    since: master
    state: game
    answer: reply
    reply:
      type: object
      required: [path]
      properties:
        path: {type: string}
        saved: {type: boolean}
  hle.object.list:
    summary: Lists kernel objects.
    since: master
    state: any
    answer: reply
    params:
      type: object
      properties:
        type: {type: string}
    reply:
      type: object
      required: [objects]
      properties:
        objects: {type: array, items: {$ref: '#/$defs/KernelObject'}}
  hle.callback.list:
    summary: Lists every callback.
    since: master
    state: any
    answer: reply
    reply:
      type: object
      required: [callbacks]
      properties:
        callbacks: {type: array, items: {$ref: '#/$defs/KernelObject'}}
  hle.callback.info:
    summary: Describes one callback.
    since: master
    state: any
    answer: reply
    params:
      type: object
      required: [uid]
      properties:
        uid: {type: integer, format: uint32}
    reply:
      type: object
      required: [name, threadId, entrypoint, commonArgument, notifyCount, notifyArg]
      properties:
        name: {type: string}
        threadId: {type: integer, format: int64}
        entrypoint: {type: integer, format: uint32}
        commonArgument: {type: integer, format: uint32}
        notifyCount: {type: integer, format: int64}
        notifyArg: {type: integer, format: int64}
  hle.eventflag.list:
    summary: Lists every event flag.
    since: master
    state: any
    answer: reply
    reply:
      type: object
      required: [eventFlags]
      properties:
        eventFlags: {type: array, items: {$ref: '#/$defs/KernelObject'}}
  hle.eventflag.info:
    summary: Describes one event flag.
    since: master
    state: any
    answer: reply
    params:
      type: object
      required: [uid]
      properties:
        uid: {type: integer, format: uint32}
    reply:
      type: object
      required: [name, attr, initPattern, currentPattern, waitingThreads]
      properties:
        name: {type: string}
        attr: {type: integer, format: uint32}
        initPattern: {type: integer, format: uint32}
        currentPattern: {type: integer, format: uint32}
        waitingThreads: {type: array, items: {$ref: '#/$defs/Waiter'}}
  hle.msgpipe.list:
    summary: Lists every message pipe.
    since: master
    state: any
    answer: reply
    reply:
      type: object
      required: [msgPipes]
      properties:
        msgPipes: {type: array, items: {$ref: '#/$defs/KernelObject'}}
  hle.msgpipe.info:
    summary: Describes one message pipe.
    since: master
    state: any
    answer: reply
    params:
      type: object
      required: [uid]
      properties:
        uid: {type: integer, format: uint32}
    reply:
      type: object
      required: [name, attr, bufSize, freeSize, sendWaitingThreads, receiveWaitingThreads]
      properties:
        name: {type: string}
        attr: {type: integer, format: uint32}
        bufSize: {type: integer, format: int64}
        freeSize: {type: integer, format: int64}
        sendWaitingThreads: {type: array, items: {$ref: '#/$defs/Waiter'}}
        receiveWaitingThreads: {type: array, items: {$ref: '#/$defs/Waiter'}}
  hle.mutex.list:
    summary: Lists every mutex.
    since: master
    state: any
    answer: reply
    reply:
      type: object
      required: [mutexes]
      properties:
        mutexes: {type: array, items: {$ref: '#/$defs/KernelObject'}}
  hle.mutex.info:
    summary: Describes one mutex.
    since: master
    state: any
    answer: reply
    params:
      type: object
      required: [uid]
      properties:
        uid: {type: integer, format: uint32}
    reply:
      type: object
      required: [name, attr, initialCount, lockThread, lockLevel, waitingThreads]
      properties:
        name: {type: string}
        attr: {type: integer, format: uint32}
        initialCount: {type: integer, format: int64}
        lockThread: {type: integer, format: int64}
        lockLevel: {type: integer, format: int64}
        waitingThreads: {type: array, items: {$ref: '#/$defs/Waiter'}}
  hle.semaphore.list:
    summary: Lists every semaphore.
    since: master
    state: any
    answer: reply
    reply:
      type: object
      required: [semaphores]
      properties:
        semaphores: {type: array, items: {$ref: '#/$defs/KernelObject'}}
  hle.semaphore.info:
    summary: Describes one semaphore.
    since: master
    state: any
    answer: reply
    params:
      type: object
      required: [uid]
      properties:
        uid: {type: integer, format: uint32}
    reply:
      type: object
      required: [name, attr, initCount, currentCount, maxCount, waitingThreads]
      properties:
        name: {type: string}
        attr: {type: integer, format: uint32}
        initCount: {type: integer, format: int64}
        currentCount: {type: integer, format: int64}
        maxCount: {type: integer, format: int64}
        waitingThreads: {type: array, items: {$ref: '#/$defs/Waiter'}}
