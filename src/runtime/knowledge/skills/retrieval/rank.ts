import { featuresOf } from './features.ts';
import { classify, type Model, type Prediction, sigmoid, softmax } from './model.ts';
import { classifyMeaning, type Prototypes } from './prototypes.ts';
import { type SkillText, textScorer } from './text-match.ts';

export interface Match {
  readonly name: string;
  /** From 0 to 1. */
  readonly score: number;
}

export interface Candidates {
  /** Those of the model's labels that may load. */
  readonly trained: ReadonlySet<string>;
  /** Skills that are known from their text alone. */
  readonly untrained: readonly SkillText[];
}

/** What the embedding model makes of a request. */
export interface Understanding {
  readonly meaning: Float32Array;
  readonly prototypes: Prototypes;
  /** The cosine with each untrained skill's description, or NaN. */
  readonly cosines: ArrayLike<number>;
}

const MAX_MATCHES = 3;
/** People ask before or after what they paste, so a long message is read at its ends. */
const READ_AT_EACH_END = 600;
/** The catalog loads from these odds of need, which are discounted when no skill stands out. */
const LEAST_NEED = 1.3;
/**
 * With a meaning, logits are added. The words count for `words` in the ranking and `wordsNeed` in the need, `sharpness`
 * tempers the scores, and `doubt` and `leastNeed` are the discount and threshold above. Fitted on unseen examples.
 */
const FUSED = { words: 0.8, sharpness: 0.8, wordsNeed: 0.55, doubt: 1.75, leastNeed: -0.5 };
const LEAST_SCORE = 0.001;
const LEAST_TEXT_SCORE = 0.5;

/** The skills for a request, best first. Empty when none should load. */
export function rank(model: Model, candidates: Candidates, request: string, understanding?: Understanding): Match[] {
  const text = endsOf(request);
  const byWords = classify(model, featuresOf(text));
  const { needsSkill, odds, loads } = understanding ? judgeWithMeaning(byWords, understanding) : judge(byWords);
  const learnt = model.labels
    .map((name, label) => ({ name, score: odds[label] ?? 0 }))
    .filter(({ name, score }) => candidates.trained.has(name) && score >= LEAST_SCORE);

  const scoreText = textScorer(model, text);
  // The surer it is small talk, the more a skill's text has to show.
  const least = LEAST_TEXT_SCORE + 0.3 * (1 - needsSkill);
  const byText = candidates.untrained
    .map((skill, at) => ({ name: skill.name, score: scoreText(skill, understanding?.cosines[at]) }))
    .filter(({ score }) => score >= least);

  return [...byText, ...(loads ? learnt : [])]
    .sort((a, b) => b.score - a.score)
    .slice(0, MAX_MATCHES)
    .map(({ name, score }) => ({ name, score: Number(score.toFixed(3)) }));
}

type Judgement = Prediction & { readonly loads: boolean };

function judge({ needsSkill, odds }: Prediction): Judgement {
  return { needsSkill, odds, loads: (needsSkill / (1 - needsSkill)) * Math.sqrt(Math.max(...odds)) >= LEAST_NEED };
}

function judgeWithMeaning(byWords: Prediction, { meaning, prototypes }: Understanding): Judgement {
  const { need: byMeaning, logits } = classifyMeaning(prototypes, meaning);
  const fused = logits.map((logit, label) => logit + FUSED.words * Math.log(byWords.odds[label] ?? 0));
  const odds = softmax(fused.map((logit) => FUSED.sharpness * logit));
  const need = byMeaning + FUSED.wordsNeed * Math.log(byWords.needsSkill / (1 - byWords.needsSkill));
  const loads = need + FUSED.doubt * Math.log(Math.max(...odds)) >= FUSED.leastNeed;
  return { needsSkill: sigmoid(need), odds, loads };
}

function endsOf(text: string): string {
  if (text.length <= 2 * READ_AT_EACH_END) return text;
  return `${text.slice(0, READ_AT_EACH_END)}\n${text.slice(-READ_AT_EACH_END)}`;
}
