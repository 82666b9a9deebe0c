package hearth_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"hearth"
	"hearth/chat"
	"hearth/model/modeltest"
	"hearth/tool"
)

type forecastArgs struct {
	City string `json:"city" jsonschema:"The city's name."`
}

func Example() {
	ctx := context.Background()
	home, err := os.MkdirTemp("", "hearth")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(home)

	// A script keeps this example's output the same. Leave Model out, and Hearth finds a real one.
	var script modeltest.Model
	script.Will(modeltest.Call("forecast", forecastArgs{"Oslo"}), modeltest.Say("Take an umbrella."))

	assistant, err := hearth.Open(ctx, hearth.Options{Home: home, Model: &script})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer assistant.Close()

	forecast := tool.New("forecast", "Tomorrow's weather in a city.", func(_ context.Context, a forecastArgs) (string, error) {
		fmt.Println("looking up", a.City)
		return "rain", nil
	})
	forecast.Effect = chat.Read
	if err := assistant.AddTool(forecast); err != nil {
		fmt.Println(err)
		return
	}

	fmt.Println(assistant.Ask(ctx, "What should I pack for Oslo?"))
	// Output:
	// looking up Oslo
	// Take an umbrella. <nil>
}
