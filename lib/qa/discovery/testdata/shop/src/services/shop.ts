export class Shop {
  base = 'https://api.fern.example';

  async order(id: string): Promise<{ status: string }> {
    return (await fetch(`${this.base}/orders/${id}`)).json();
  }

  async cancel(id: string) {
    await fetch(`${this.base}/orders/${id}`, { method: 'DELETE' });
  }
}
