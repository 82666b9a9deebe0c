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
	brief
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
			words: 1, window: 2,
			named: 2, near: 3,
			assistant:         -2,
			assistantAskedFor: 0.5, echo: -5, fact: 1.8, document: 0.7,
		}
	}
	return signals{
		words: 1, window: 2,
		named: 2, near: 3,
		assistant:         -2,
		assistantAskedFor: 0.5, echo: -5, fact: 1.8, document: 0.7,
	}
}

// RerankerWeight is what a reranker's logit adds to a score.
const RerankerWeight = 0.3
