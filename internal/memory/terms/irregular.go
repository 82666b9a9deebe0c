package terms

import "strings"

// irregular lists English words, each followed by the forms that a stemmer would
// not join to it. Forms that are also other words, such as "left", are not here.
const irregular = "; " +
	"become became ; begin began begun ; break broke broken ; bring brought ; build built ; buy bought ; catch caught ; " +
	"child children kid kids ; choose chose chosen ; come came ; draw drawn ; drink drank ; drive drove driven ; " +
	"eat ate eaten ; father dad ; favorite fav fave favourite favourites ; feel felt ; find found ; fly flew flown ; " +
	"foot feet ; forget forgot forgotten ; get got gotten ; give gave given ; go went gone goes ; grow grew grown ; " +
	"hear heard ; hold held ; keep kept ; know knew known ; lose lost ; make made ; man men ; meet met ; " +
	"mother mom mum ; pay paid ; photo pic pics picture pictures ; ride rode ridden ; run ran ; say said ; " +
	"see saw seen ; sell sold ; send sent ; sing sang sung ; sleep slept ; speak spoke spoken ; spend spent ; " +
	"swim swam ; take took taken ; teach taught ; tell told ; think thought ; tooth teeth ; wear wore worn ; " +
	"wife wives ; win won ; woman women ; write wrote written ; "

// regular returns the word that a folded word is a form of, so that "went" meets "go".
func regular(word string) string {
	at := strings.Index(irregular, " "+word+" ")
	if at < 0 {
		return word
	}
	head, _, _ := strings.Cut(irregular[strings.LastIndexByte(irregular[:at], ';')+2:], " ")
	return head
}
