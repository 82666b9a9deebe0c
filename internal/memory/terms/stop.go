package terms

// isStop reports whether a folded word is too common to tell texts apart.
// Words that are also names, such as "may" and "will", are not.
func isStop(word string) bool {
	switch word {
	case "a", "an", "the", "this", "that", "these", "those",
		"some", "any", "each", "all", "both", "such", "other",

		"i", "me", "my", "mine", "myself", "we", "us", "our", "ours", "ourselves",
		"you", "your", "yours", "yourself", "yourselves",
		"he", "him", "his", "himself", "she", "her", "hers", "herself",
		"it", "its", "itself", "they", "them", "their", "theirs", "themselves",

		"what", "which", "who", "whom", "whose", "when", "where", "why", "how",

		"am", "is", "are", "was", "were", "be", "been", "being",
		"do", "does", "did", "doing", "have", "has", "had", "having",
		"can", "cannot", "could", "shall", "should", "would", "might", "must",

		"im", "ive", "youre", "theyre", "thats", "whats", "dont", "doesnt", "didnt",
		"isnt", "arent", "wasnt", "cant", "couldnt", "wouldnt", "wont",

		"and", "or", "but", "nor", "if", "so", "as", "than", "then", "because", "while",
		"of", "to", "in", "on", "at", "by", "for", "from", "with", "about", "into", "onto",
		"up", "out", "over", "through", "during",
		"no", "not", "too", "very", "just", "also", "there", "here",

		"的", "了", "是", "在", "我", "你", "他", "她", "它", "们", "們", "吗", "嗎", "呢", "吧":
		return true
	}
	return false
}
