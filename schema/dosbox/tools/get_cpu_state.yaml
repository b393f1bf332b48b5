description: The registers, in hex. A running game is stopped for a moment.
prefixed: false
toolset: core
effect: read
errors: []
examples:
  - {}
input:
  type: object
  properties:
    session_id: {type: string}
output:
  type: object
  required: [eax, ebx, ecx, edx, esi, edi, ebp, esp, eip, eflags, cs, ds, es, ss, fs, gs]
  properties:
    eax: {type: string}
    ebx: {type: string}
    ecx: {type: string}
    edx: {type: string}
    esi: {type: string}
    edi: {type: string}
    ebp: {type: string}
    esp: {type: string}
    eip: {type: string}
    eflags: {type: string}
    cs: {type: string}
    ds: {type: string}
    es: {type: string}
    ss: {type: string}
    fs: {type: string}
    gs: {type: string}
