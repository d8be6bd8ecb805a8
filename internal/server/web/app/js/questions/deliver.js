// Sends an answer, and finds out what became of it.

import { api, Failure, refused } from "../lib/api.js";

/** @import { Answer, Question } from "../lib/types.js" */

const TRIES = 3;

/** crypto.randomUUID is missing from a page on plain HTTP. */
const randomId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/**
 * A request whose reply is lost is sent again: the server knows a repeat by its attempt, and gives the same reply.
 * It throws if the answer was refused, or if there is no telling.
 * @param {string} id
 * @param {Answer} answer
 * @returns {Promise<{question: Question, counted: boolean}>} the question as it ended
 */
export async function deliver(id, answer) {
  const body = { ...answer, attempt: randomId() };
  for (let tries = 1; ; tries++) {
    try {
      return { question: await api("POST", `questions/${id}/answer`, body), counted: true };
    } catch (error) {
      if (error instanceof Failure && error.status === 409) return { question: error.reply.question, counted: false };
      if (refused(error) || tries === TRIES) throw error;
    }
  }
}
