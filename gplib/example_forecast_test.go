package gplib_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	gp "github.com/gpnb/gpnb/gplib"
)

// twoShops has the sales of each in eight quarters.
func twoShops() (quarter, sales []float64, shop []string) {
	for i := range 8 {
		quarter = append(quarter, float64(i+1), float64(i+1))
		sales = append(sales, float64(50+5*i+i%2), float64(90-2*i+i%3))
		shop = append(shop, "north", "south")
	}
	return quarter, sales, shop
}

func ExampleForecast() {
	ctx := context.Background()
	sales := []float64{10, 22, 31, 12, 14, 25, 35, 16, 17, 30, 38, 19, 22, 33, 43, 24}
	f := must(gp.Forecast(ctx, nil, sales, gp.Seasons(4), gp.Horizon(4)))
	fmt.Printf("%.0f, and %.0f in all\n", f.Median, must(f.Total(ctx)).Mean)
	// Output: [26 38 47 27], and 140 in all
}

func ExampleBacktestForecast() {
	sales := []float64{10, 22, 31, 12, 14, 25, 35, 16, 17, 30, 38, 19, 22, 33, 43, 24}
	b := must(gp.BacktestForecast(context.Background(), nil, sales, gp.Seasons(4), gp.Horizon(2), gp.Cuts(13)))
	fmt.Println(b.N, b.MAE < b.NaiveMAE)
	// Output: 2 true
}

func ExampleForecastBy() {
	quarter, sales, shop := twoShops()
	for _, s := range must(gp.ForecastBy(context.Background(), quarter, sales, shop, gp.Horizon(1))).List() {
		fmt.Printf("%s: %.0f in quarter %g\n", s.Name, s.Median[0], s.X[0])
	}
	// Output:
	// north: 90 in quarter 9
	// south: 76 in quarter 9
}

func ExampleLoadForecast() {
	ctx := context.Background()
	dir := must(os.MkdirTemp("", "example"))
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "sales.gpnb")
	must(0, must(gp.Forecast(ctx, nil, []float64{50, 56, 60, 66, 70, 76})).Save(path))

	f := must(must(gp.LoadForecast(path)).Add(ctx, 7, 80, gp.Horizon(2)))
	fmt.Println(f.Len(), f.X)
	// Output: 7 [8 9]
}

func ExampleLoadForecasts() {
	ctx := context.Background()
	dir := must(os.MkdirTemp("", "example"))
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "shops.gpnb")
	quarter, sales, shop := twoShops()
	must(0, must(gp.ForecastBy(ctx, quarter, sales, shop, gp.Horizon(2))).Save(path))

	shops := must(gp.LoadForecasts(path))
	fmt.Println(shops.Names(), must(shops.Series(ctx, "south")).X)
	// Output: [north south] [9 10]
}
