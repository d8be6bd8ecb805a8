// The shapes of the server's replies. Times are Unix milliseconds.

/**
 * @typedef {"approved"|"approved_by_rule"|"answered"|"denied"|"stopped"|"expired"|"deferred"|"withdrawn"|"unheard"|"told"} Ending
 * @typedef {"person"|"silence"|"rule"|"kill"|"hook"|"gone"|"revoked"|"no_device"} Cause
 *
 * @typedef {object} Question
 * @property {string} id
 * @property {"confirm"|"select"|"input"|"notice"} type
 * @property {Ending | "pending"} status
 * @property {Cause} [cause]
 * @property {string} [by] a device's name, a rule's pattern or the hook's words, as the cause says
 * @property {string} machineId
 * @property {string} machine
 * @property {string} [owner] the machine's, if that is not the reader
 * @property {boolean} [needsOther] only someone other than the owner can approve
 * @property {boolean} [onlyDeny] the reader cannot
 * @property {string} session
 * @property {string} [run] a short tag of the session
 * @property {string} question
 * @property {{text: string, risky?: boolean}[]} parts
 * @property {string} [command]
 * @property {string} [context]
 * @property {string[]} [options]
 * @property {string[]} [labels]
 * @property {string} [placeholder]
 * @property {string} [agent]
 * @property {string} [project]
 * @property {string} [repo]
 * @property {string} [branch]
 * @property {string} [folder]
 * @property {string} [tool]
 * @property {string[]} [stakes]
 * @property {string[]} [files]
 * @property {number} [moreFiles]
 * @property {string} [undo]
 * @property {boolean} [cut]
 * @property {Offer[]} [scopes]
 * @property {boolean} [parked] no hook waits, and it can be answered for a day
 * @property {"away"|"held"} [parkedFor]
 * @property {boolean} [runEnded]
 * @property {"ready"|"used"|"void"|"lapsed"} [lateYes] what became of a yes to a parked question
 * @property {string} [report]
 * @property {{value: string, message?: string, by: string, words?: string}} [answer]
 * @property {number} createdAt
 * @property {number} expiresAt
 * @property {number} [settledAt]
 *
 * @typedef {{scope: string, words: string}} Offer a yes that covers more than one call
 * @typedef {{value?: string, message?: string, scope?: string, defer: boolean}} Answer
 * @typedef {{id: string, machineId: string, machine: string, words: string, project: string, by: string, expiresAt: number}} Grant
 * @typedef {{by: string, until: number, desk?: boolean}} Away
 *
 * @typedef {{id: string, name: string, role: "member"|"approver"|"admin"|"", provider: boolean}} Person with no role once removed
 * @typedef {{name: string, url: string}} Provider where to sign in by OpenID Connect
 * @typedef {{id: string, name: string, createdAt: number, seenAt: number, personId: string, person: string, away: Away | null}} Machine
 * @typedef {{id: string, name: string, createdAt: number, seenAt: number, push: boolean, person: Person}} Device
 * @typedef {{machineId: string, session: string}} Scope
 * @typedef {Scope & {agent: string, run: string, repo?: string, branch?: string, startedAt: number, seenAt: number}} Run
 * @typedef {Scope & {by: string, createdAt: number, confirmed: string[], unconfirmed: string[], locked?: boolean}} Kill
 * @typedef {{machines: Machine[], runs: Run[], kills: Kill[], away: Away | null, setup: {machine: boolean, push: boolean, answered: boolean}}} Agents
 * @typedef {{date: string, counts: Partial<Record<Ending, number>>}} Day
 * @typedef {{device: Device, team: boolean, cursor: number, teamPolicy: boolean, pushKey: string, url: string, phoneReady: boolean, machineProblem?: string}} Session
 *
 * @typedef {{mode: string, timeoutSeconds: number, timeoutAction: string, pushFirstSeconds: number}} Handling
 * @typedef {Handling & {tool: string}} Rule
 *
 * @typedef {object} Policy
 * @property {Rule[]} policies
 * @property {string} defaultMode
 * @property {number} defaultTimeoutSeconds
 * @property {string} defaultTimeoutAction
 * @property {number} defaultPushFirstSeconds
 * @property {string} [modeOverride]
 * @property {number} revision
 *
 * @typedef {{text: string}} Outcome
 * @typedef {{commands: {command: string, rule: number}[], rule: number, outcome: Outcome}} Trial
 *
 * @typedef {object} PolicyCheck a rule is named by its index, and the defaults by -1
 * @property {{rule: number, text: string}[]} [warnings]
 * @property {Outcome} [defaults]
 * @property {Outcome[]} [rules]
 * @property {Trial} [trial]
 */

export {};
