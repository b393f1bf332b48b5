# Shared by every family. Address, Hex and Number are Rust types written by hand; the rest are generated.
Address:
  type: string
  maxLength: 256
  x-integer-as-hex: true
Hex:
  type: string
  pattern: ^0x[0-9A-F]{8}$
Number:
  type: number
JobStatus:
  type: string
  enum: [queued, running, completed, failed, cancelled]
Job:
  type: object
  required: [batch_id, session_id, status, executed, total, error, result_present]
  properties:
    batch_id: {type: string}
    session_id: {type: string}
    status: {$ref: '#/$defs/JobStatus'}
    executed: {type: integer, format: uint64}
    total: {type: integer, format: uint64}
    error: {type: string}
    result_present: {type: boolean}
Script:
  type: object
  required: [name, description, category, requires_ppsspp, path, input_model, output_model, entry, exposed, status, exposed_registered]
  properties:
    name: {type: string}
    description: {type: string}
    category: {type: string}
    requires_ppsspp: {type: boolean}
    path: {type: string}
    input_model: {type: string}
    output_model: {type: string}
    entry: {type: string}
    exposed: {type: boolean}
    status: {type: string, enum: [migrated, skeleton]}
    exposed_registered: {type: boolean}
# Each family defines it again, as the results that its jobs can have.
JobResult: {type: object, x-open: true}
