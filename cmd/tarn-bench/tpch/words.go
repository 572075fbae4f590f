package tpch

import (
	"math/rand/v2"
	"strings"
)

func list(items string) []string { return strings.Split(items, ",") }

var (
	regions = list("AFRICA,AMERICA,ASIA,EUROPE,MIDDLE EAST")
	nations = list("ALGERIA,ARGENTINA,BRAZIL,CANADA,EGYPT,ETHIOPIA,FRANCE,GERMANY,INDIA,INDONESIA,IRAN,IRAQ,JAPAN,JORDAN,KENYA," +
		"MOROCCO,MOZAMBIQUE,PERU,CHINA,ROMANIA,SAUDI ARABIA,VIETNAM,RUSSIA,UNITED KINGDOM,UNITED STATES")
	nationRegions = []int{0, 1, 1, 1, 4, 0, 3, 3, 2, 2, 4, 4, 2, 4, 0, 0, 0, 1, 2, 3, 4, 2, 3, 3, 1}

	segments     = list("AUTOMOBILE,BUILDING,FURNITURE,MACHINERY,HOUSEHOLD")
	priorities   = list("1-URGENT,2-HIGH,3-MEDIUM,4-NOT SPECIFIED,5-LOW")
	instructions = list("DELIVER IN PERSON,COLLECT COD,NONE,TAKE BACK RETURN")
	modes        = list("REG AIR,AIR,RAIL,SHIP,TRUCK,MAIL,FOB")
	partTypes    = [][]string{
		list("STANDARD,SMALL,MEDIUM,LARGE,ECONOMY,PROMO"), list("ANODIZED,BURNISHED,PLATED,POLISHED,BRUSHED"), list("TIN,NICKEL,BRASS,STEEL,COPPER"),
	}
	containers = [][]string{list("SM,LG,MED,JUMBO,WRAP"), list("CASE,BOX,BAG,JAR,PKG,PACK,CAN,DRUM")}
	colors     = strings.Fields(`almond antique aquamarine azure beige bisque black blanched blue blush brown burlywood burnished chartreuse
		chiffon chocolate coral cornflower cornsilk cream cyan dark deep dim dodger drab firebrick floral forest frosted gainsboro ghost
		goldenrod green grey honeydew hot indian ivory khaki lace lavender lawn lemon light lime linen magenta maroon medium metallic
		midnight mint misty moccasin navajo navy olive orange orchid pale papaya peach peru pink plum powder puff purple red rose rosy
		royal saddle salmon sandy seashell sienna sky slate smoke snow spring steel tan thistle tomato turquoise violet wheat white yellow`)

	sentence = [][]string{
		strings.Fields("regular final ironic even bold express special pending unusual silent furious careful"),
		strings.Fields("packages requests accounts deposits foxes ideas theodolites instructions dependencies excuses platelets asymptotes"),
		strings.Fields("sleep wake are cajole haggle nag use boost affix detect integrate maintain nod lose sublate solve"),
		strings.Fields("quickly carefully furiously slyly blithely fluffily finally quietly boldly evenly"),
		strings.Fields("about. above. across. after. against. along. among. around. at. beside."),
	}
)

// prose returns a long text, of which every comment is a piece.
func prose(random *rand.Rand) string {
	const proseBytes = 32 << 20
	var text strings.Builder
	for text.Len() < proseBytes {
		for _, words := range sentence {
			text.WriteString(words[random.IntN(len(words))])
			text.WriteByte(' ')
		}
	}
	return text.String()
}
