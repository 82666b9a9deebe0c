package rank

// The signals that a score is made of.
const (
	words       = iota // BM25 of its best passage
	cover              // the share of the question's words that it has
	window             // its words with those of two messages on each side
	stretch            // the same, with six
	threadWords        // the words of its whole conversation
	askedWords         // the words of the question that it answers
	ownWords           // the words of its speaker's message before
	nextWords          // the words of the message after

	cosine  // between it and the question
	meaning // that cosine among the other candidates'
	threadMeaning
	askedMeaning
	ownMeaning
	nextMeaning

	named     // the question names its speaker
	subject   // and names them first
	near      // it was said near a date in the question
	givesTime // it has what the question asks for
	givesNumber
	givesName

	asks
	personal
	hasName
	opening // it is early in its conversation, where news is told
	long
	assistant
	assistantOnMe // the assistant said it, and the question says "I" or "my"

	assistantAskedFor // the assistant said it, and the question says "you said"
	echo              // it is an earlier asking of the same question
	fact              // its words again, if it is one
	document

	signalCount
)

type signals [signalCount]float32

// weightsFor returns the weights of the signals, with vectors or without. They were
// fitted on public chat histories, as docs/search.md tells, but for each last line,
// which covers cases that those lack.
func weightsFor(semantic bool) signals {
	if semantic {
		return signals{
			words: 0.64, cover: 1.05, window: 2.23, stretch: 0.94, threadWords: 0.75, askedWords: 0.74, ownWords: 0.02, nextWords: -0.19,
			cosine: 2.21, meaning: 1.33, threadMeaning: 1.12, askedMeaning: 0.82, ownMeaning: 0.53, nextMeaning: 0.65,
			named: 1.47, subject: 1.07, near: 3.88, givesTime: 1.56, givesNumber: 1.06, givesName: 1.1,
			asks: -0.33, personal: 0.6, hasName: 0.15, opening: 0.63, long: -0.88, assistant: -1.6, assistantOnMe: -0.34,
			assistantAskedFor: 0.5, echo: -5, fact: 1.8, document: 0.7,
		}
	}
	return signals{
		words: 1.91, cover: 1.27, window: 2.72, stretch: 1.07, threadWords: 1.44, askedWords: 1.78, ownWords: 0.69, nextWords: 0.63,
		named: 1.08, subject: 1.42, near: 3.91, givesTime: 1.56, givesNumber: 1.05, givesName: 1.07,
		asks: -0.32, personal: 0.56, hasName: 0.09, opening: 0.7, long: -0.94, assistant: -1.74, assistantOnMe: -0.3,
		assistantAskedFor: 0.5, echo: -5, fact: 1.8, document: 0.7,
	}
}

// RerankerWeight is what a reranker's logit adds to a score.
const RerankerWeight = 0.2
